"""What Java's tests can do. harness/jstc/Values.java builds the fixtures."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from jstc_tui.domain.abilities import Abilities, Syntax, Trials
from jstc_tui.domain.case import Export, Fixture, Lit, Raw, Value
from jstc_tui.domain.code import Index
from jstc_tui.languages.worker import raws

_FIXTURES = frozenset(
    {
        "temp_file",
        "temp_folder",
        "temp_path",
        "spy",
        "writable",
        "readable",
        "read_file",
        "double",
        "response",
        "http_client",
    }
)
_SYNTAX = Syntax(
    names_tests=True, receiver=re.compile(r"\bthis\."), nouns=((re.compile(r"^new (?:\w+\.)*(\w+)\("), ""),)
)
_TRIALS = Trials(
    long={
        "string": Raw('String.join("", java.util.Collections.nCopies(30000, "a"))', "string"),
        "string array": Raw('java.util.Collections.nCopies(30000, "a")', "array"),
        "number array": Raw("java.util.Collections.nCopies(30000, 1)", "array"),
    }
)


def _constants(type: str, *names: str) -> tuple[Value, ...]:
    return tuple(Export(type, (name,), external=True) for name in names)


_ERRORS = raws("error", 'new IllegalStateException("boom")')
_MOST_ERRORS = 8  # each must be compiled
_INSTANT = 'java.time.Instant.parse("2024-06-15T12:00:00Z")'

SAMPLES: dict[str, tuple[Value, ...]] = {
    "Character": (Lit("a"), Lit("1")),
    "InputStream": raws("InputStream", "new java.io.ByteArrayInputStream(new byte[] {104, 105})"),
    "Writer": (Fixture("writable"),),
    "error": _ERRORS,
    "Charset": _constants("java.nio.charset.StandardCharsets", "UTF_8", "ISO_8859_1"),
    "Locale": _constants("java.util.Locale", "US", "GERMANY"),
    "TimeUnit": _constants("java.util.concurrent.TimeUnit", "MILLISECONDS"),
    "RoundingMode": _constants("java.math.RoundingMode", "HALF_UP", "DOWN"),
    "DayOfWeek": _constants("java.time.DayOfWeek", "MONDAY", "SUNDAY"),
    "ZoneId": _constants("java.time.ZoneOffset", "UTC"),
    "Class": (*_constants("java.lang.String", "class"), *_constants("java.lang.Integer", "class")),
    "Date": raws("Date", "new java.util.Date(1718452800000L)", "new java.util.Date(0)"),
    "Instant": raws("Instant", _INSTANT),
    "Clock": raws("Clock", f"java.time.Clock.fixed({_INSTANT}, java.time.ZoneOffset.UTC)"),
    "LocalDate": raws("LocalDate", "java.time.LocalDate.of(2024, 6, 15)", "java.time.LocalDate.of(2020, 2, 29)"),
    "LocalDateTime": raws("LocalDateTime", "java.time.LocalDateTime.of(2024, 6, 15, 12, 0)"),
    "Duration": raws("Duration", "java.time.Duration.ofSeconds(90)", "java.time.Duration.ZERO"),
    "UUID": raws("UUID", "new java.util.UUID(1, 2)"),
    "Pattern": raws("Pattern", 'java.util.regex.Pattern.compile("[a-z]+")'),
    "URI": raws("URI", 'java.net.URI.create("https://example.com/docs?page=2")'),
    "Pageable": raws("Pageable", "org.springframework.data.domain.PageRequest.of(0, 20)"),
    "Random": raws("Random", "new java.util.Random(1)"),
}


def abilities(own: dict[str, tuple[Value, ...]], errors: Iterable[str], index: Index) -> Abilities:
    """`own` holds the project's constants, and the classes that it names. Its commonest characters come first.

    `errors` makes the exceptions that it handles.
    """
    texts = chain(*(file.constants for file in index.files), *(one.constants for one in index.functions))
    characters = Counter(text for text in texts if isinstance(text, str) and len(text) == 1)
    own = own | {"Character": tuple(Lit(text) for text, _ in characters.most_common(16))}
    samples = {type: own.get(type, ()) + SAMPLES.get(type, ()) for type in (*SAMPLES, *own)}
    samples["error"] += raws("error", *(source for source, _ in Counter(errors).most_common(_MOST_ERRORS)))
    return Abilities(_FIXTURES, samples, _SYNTAX, trials=_TRIALS)
