"""The values that a person would try first, by type and by what a parameter is called."""

import re
from functools import cache
from typing import TYPE_CHECKING

from jstc_tui.cases.quotations import Quotable
from jstc_tui.domain.text import words

if TYPE_CHECKING:
    from faker import Faker

# To explore with. The first three are the plainest.
STRINGS = ("hello", "hello world", "abc", "a", "", "Hello, World!", "42", "a,b", " padded ", "one\ntwo", "key=value")
NUMBERS = (1, 2, 3, 0, -1, 10, 5, 100, 2.5, 1000, -10, 0.5)
SEPARATORS = ("", "", " ", ",", "\n", "\n    ", ".", "/", "-", "=", ":")
# To save where a test needs capitals, punctuation, spaces or other alphabets.
FOREIGN = ("café", "Crème brûlée", "Zürich", "Привет", "東京")
TELLING = ("Hello, World!", " tea and milk ", "Crème brûlée")
# To save, where nothing says what a value stands for.
PLAIN_WORDS = ("hello", "world", "apple", "orange", "lemon", "cherry")
PLAIN_NUMBERS = (2, 3, 5, 10, 20, 100)
KEYS = ("name", "size")

FILE_NAMES = ("notes.txt", "data.json", "copy.txt", "docs/readme.md", "new/deep/file.txt", "docs", "backup", "docs/sub")
ANY_FILES = ("notes.txt", "data.json", "photo.png")
EXTENSION = re.compile(r"(\.[a-z][a-z0-9]{1,3}){1,2}")
FILE_CONTENTS = ("hello\n", '{"name":"Ada"}', "", "first\n\nsecond\n", "[1,2]")
FOLDERS: tuple[dict[str, str], ...] = (
    {"readme.md": "hello\n"},
    {},
    {"readme.md": "hello\n", "sub/list.txt": "one\ntwo\n"},
    {"notes.txt": "hello\n", "data.json": "{}", ".hidden": "", "sub/list.txt": "one\n", "sub/deep/readme.md": ""},
)
URLS = (
    "https://example.com/docs/page.html?lang=en#top",
    "http://www.example.com/",
    "https://blog.example.org/2020/post",
    "/docs/page",
    "../index.html",
    "//example.com",
    "example.com",
    "mailto:ada@example.com",
)

# Texts in the formats that code often reads.
_BY_FORMAT: dict[str, tuple[Quotable, ...]] = {
    r"html|markup": ('<p><a href="/docs">Docs</a> <a href="https://example.org/">Home</a></p>',),
    r"xml": ('<book id="1"><title>Emma</title></book>',),
    r"markdown": ("# Notes\n\nSome *plain* text.\n", "- tea\n- [milk](https://example.com)\n"),
    r"csv": ("name,age\nAda,36\nGrace,45\n", 'name,city\n"Lovelace, Ada",London\n'),
    r"ya?ml": ("name: Ada\nage: 36\n", "tags:\n  - news\n  - sport\n"),
    r"json": ('{"name":"Ada"}', "[1,2]"),
    r"ini|toml": ('[server]\nhost = "localhost"\nport = 8080\n',),
    r"css": ("h1 { color: red; }",),
    r"sql": ("SELECT name FROM users WHERE id = 17",),
    r"cron": ("30 9 * * 1", "*/5 * * * *"),
    r"querystring": ("page=2&sort=name",),
    r"cookie": ("theme=dark; lang=en",),
    r"glob": ("src/**/*.js", "*.txt"),
    r"semver": ("1.2.3", "2.0.0-beta.1"),
}
# A few of each kind, so that a suite reads consistently. The first has the type that the name suggests.
_BY_NAME: dict[str, tuple[Quotable, ...]] = {
    **_BY_FORMAT,
    r"\w*url|uri|href|link|origin|endpoint": URLS,
    r"host|hostname|domain": ("example.com", "localhost:8080", "api.example.org"),
    r"ip|ipaddress": ("192.0.2.1", "198.51.100.7", "2001:db8::1"),
    r"email|mail|emailaddress|recipient|sender": ("ada@example.com", "grace@example.org"),
    r"user|username|login|author|owner|nickname": ("ada", "grace", "alan"),
    r"password|passphrase|secret": ("correct-horse", "battery-staple"),
    r"token|apikey": ("test-token", "other-token"),
    r"encoding|charset|enc": ("utf8", "base64", "hex"),
    r"name": ("Ada", "report", "total"),
    r"title|label|heading|subject|caption": ("Summary", "Getting started", "Notes"),
    r"description|desc|summary|comment|note": ("A short summary.", "Some more details."),
    r"doc|docstring": ("A short summary.", "Adds two numbers."),
    r"message|msg|reason": ("Something went wrong", "Saved", "Try again later"),
    r"text|sentence|content|body|line": ("hello world", "The quick brown fox", "Good morning"),
    r"word|noun|term|query|keyword|item": ("apple", "book", "city"),
    r"key|prop|property|field|attr|attribute|column": ("name", "color", "size"),
    r"(user|customer|owner|author|member)id": ("user-17", "user-42", 17, 42),
    r"id|identifier": ("order-17", "order-42", 17, 42, 108),
    r"sku": ("TEA-001", "MUG-002"),
    r"slug": ("getting-started", "release-notes"),
    r"tag|category|group|topic|channel": ("news", "sport", "travel"),
    r"event|eventname": ("change", "ready", "close"),
    r"role": ("admin", "editor", "guest"),
    r"prefix|namespace": ("app", "test"),
    r"sep|separator|delimiter|delim": (",", "-", ";"),
    r"newline|eol|linebreak": ("\r\n", "\n", ";"),
    r"quote|quotechar": ("'", '"'),
    r"escape|escapechar": ("\\",),
    r"filename|basename": ANY_FILES,
    r"ext|extension": (".txt", ".json", "md"),
    r"cwd|workdir": ("/srv/site", "/srv/app"),
    r"cmd|command|executable|exe": ("git", "npm"),
    r"repo|repository": ("https://example.com/ada/shop.git", "shop"),
    r"cname": ("docs.example.com",),
    r"module|package": ("json", "shop", "shop.orders"),
    r"classname|typename": ("Invoice", "Order"),
    r"var|variable|symbol": ("total", "user_name"),
    r"question|prompt": ("What is your name?", "Continue?"),
    r"scope|permission": ("read", "write"),
    r"provider": ("github", "google"),
    r"dir|directory|folder": ("docs", "src/lib"),
    r"remote": ("origin", "upstream"),
    r"branch": ("main", "release"),
    r"sid|sessionid": ("session-17", "session-42"),
    r"schemaname": ("public", "shop"),
    r"table|tablename|collectionname": ("orders", "members"),
    r"dsn|connectionstring|con+string|databaseurl": ("postgres://db.example.com/shop",),
    r"view|redirect": ("/home", "/login"),
    r"route|pathname": ("/users", "/users/42", "/"),
    r"date|time|timestamp|datetime": ("2020-01-15", "2020-01-15T10:30:00Z", "10:30"),
    r"timezone|tz": ("UTC", "Europe/Paris"),
    r"locale|lang|language": ("en", "en-US", "fr"),
    r"currency": ("USD", "EUR", "GBP"),
    r"version": ("1.2.3", "2.0.0"),
    r"colou?r|hex": ("#ff8800", "red", "#336699"),
    r"method|verb": ("GET", "POST"),
    r"header|headername": ("Content-Type", "Accept"),
    r"mime|mimetype|contenttype": ("text/html", "application/json"),
    r"flag|argv|args": ("--verbose", "-v", "--name=Ada"),
    r"mode": (0o755, 0o644),
    r"ttl|maxage|expiresin|lifetime": (3600, 60, "3600"),
    r"port": (8080, 0, "3000"),
    r"status|statuscode": (200, 404, 500, 204, 302, 304),
    r"ms|delay|timeout|interval|wait": (10, 1, 0),
    r"lat|latitude": (51.5, 48.85, -33.87, 40.71),
    r"lon|lng|longitude": (-0.15, 2.35, 151.21, -74.01),
    r"price|amount|cost|total|subtotal|balance": (20, 50, 100, 19.99),
    r"cents": (1999, 500, 4900),
    r"quantity|qty|count|times|retries|attempts": (3, 2, 5, 1),
    r"percent|percentage|discount": (10, 25, 50),
    r"rate|ratio|factor|opacity|alpha|probability": (0.5, 0.25, 0.2),
    r"width|height|distance|radius": (80, 40, 100),
    r"limit|size|length|len|capacity|max|maximum": (10, 5, 20, 3),
    r"index|idx|offset|position|start|min|minimum": (1, 2, 3),
    r"angle|bearing|degrees|deg": (90, 45, 180),
    r"age": (36, 18, 65),
    r"year": (2020, 1999),
    r"month|day|hour|minute|second": (6, 10, 3),
}
_PEOPLE = re.compile("user|person|customer|member|author|owner|employee|student|contact|player|guest|account|pet|greet")
_GIVES = ("get", "find", "read", "fetch", "load", "resolve")  # a reply goes by the rest of its method's name
_HANDLES = re.compile("app|client|conn|connection|context|ctx|db|request|req|res|response|session")
_MADE_FOR_A_NAME = re.compile(r"(test|other)(-[a-z]+)+|[a-z]+-(17|42)|https://example\.com(/[a-z]+)?|example[.\w]+")
# Faker's method for each further kind.
_FAKED = {
    r"fullname|displayname|person|customer|employee|member|student": "name",
    r"firstname|givenname": "first_name",
    r"lastname|surname|familyname": "last_name",
    r"company|organi[sz]ation|publisher|vendor|supplier": "company",
    r"job|jobtitle|occupation": "job",
    r"address|street": "street_address",
    r"city|town": "city",
    r"country": "country",
    r"countrycode": "country_code",
    r"zipcode|postcode|postalcode": "postcode",
    r"phone|phonenumber|telephone|mobile": "basic_phone_number",
    r"isbn": "isbn13",
    r"iban": "iban",
    r"barcode|ean": "ean13",
    r"uuid|guid": "uuid4",
    r"digest|checksum|sha|hash": "sha1",
    r"mac|macaddress": "mac_address",
    r"useragent": "chrome",
}


@cache
def _faker() -> "Faker":
    from faker import Faker  # takes a fifth of a second

    return Faker("en_US")


@cache
def _faked(method: str) -> tuple[Quotable, ...]:
    """The same in every run, whatever was asked for before."""
    _faker().seed_instance(1)
    return tuple(getattr(_faker(), method)() for _ in range(3))


def is_typical(text: str) -> bool:
    """Whether it suits some name."""
    kinds = (FOREIGN, TELLING, *_BY_NAME.values(), *map(_faked, _FAKED.values()))
    return bool(_MADE_FOR_A_NAME.fullmatch(text)) or any(text in values for values in kinds)


def english_words() -> list[str]:
    """Some two thousand common ones, the nouns first."""
    return [word.lower() for part in ("noun", None, "verb", "adjective") for word in _faker().get_words_list(part)]


def is_handle(name: str) -> bool:
    """Whether it is the name of an object that callers have from elsewhere."""
    return any(map(_HANDLES.fullmatch, words(name)[-1:]))


def is_person(noun: str) -> bool:
    return any(map(_PEOPLE.match, words(noun)))


def placeholders(name: str) -> tuple[str, ...]:
    """Texts that say what they stand for, where any would do."""
    return tuple(f"{first}-{'-'.join(words(name))}" for first in ("test", "other")) * name.isidentifier()


@cache
def named(name: str) -> tuple[Quotable, ...]:
    """Values that suit the last telling word of a name such as `baseUrl`, `max_delay` or `tags`."""
    parts = words(name)
    parts = parts[len(parts) > 1 and parts[0] in _GIVES :]
    for end in range(len(parts), 0, -1):
        word, before = parts[end - 1], "".join(parts[max(end - 2, 0) : end - 1])
        if before and (values := _of_kind(before + word)) not in ((), URLS):
            return values
        if values := _of_kind(word):
            return _qualified(word.removesuffix("s"), before, values) if before.isalpha() else values
    return ()


def _of_kind(word: str) -> tuple[Quotable, ...]:
    for spelling in (word, word.removesuffix("s")):
        for pattern, values in _BY_NAME.items():
            if re.fullmatch(pattern, spelling):
                return values
        for pattern, method in _FAKED.items():
            if re.fullmatch(pattern, spelling):
                return _faked(method)
    return ()


def _qualified(word: str, whose: str, usual: tuple[Quotable, ...]) -> tuple[Quotable, ...]:
    """The name of a hook is not Ada, and the id of a client is no order's."""
    if word == "name" and not is_person(whose):
        return tuple(one for one in _of_kind(whose) if isinstance(one, str)) or placeholders(whose)
    if word == "id" and len(whose) > 2:
        return (f"{whose}-17", f"{whose}-42", 17, 42)
    if usual is URLS:
        return ("https://example.com" + f"/{whose}" * (whose != "base"), *usual)
    return usual


@cache
def in_formats_named(prose: str) -> tuple[Quotable, ...]:
    found = (values for word in words(prose) for pattern, values in _BY_FORMAT.items() if re.fullmatch(pattern, word))
    return tuple(value for values in found for value in values)


@cache
def all_texts() -> tuple[str, ...]:
    """Those that are fit to be saved."""
    kinds = (*_BY_NAME.values(), *map(_faked, _FAKED.values()))
    values = (
        *PLAIN_WORDS,
        *FOREIGN,
        *TELLING,
        *FILE_NAMES,
        *FILE_CONTENTS,
        *(value for kind in kinds for value in kind),
    )
    return tuple(value for value in values if isinstance(value, str))
