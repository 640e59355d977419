"""The keys of each action, and the theme: the defaults, changed by a file of the user's."""

import os
import tomllib
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import platformdirs
from textual.keys import Keys

from jstc_tui.domain.errors import JstcError
from jstc_tui.ui.actions import ACTIONS, Action
from jstc_tui.ui.state import Item

FILE = "interface.toml"
_NAMED_KEYS = {key.value for key in Keys} | {"space"}


@dataclass(frozen=True)
class Keymap:
    keys: dict[str, tuple[str, ...]] = field(default_factory=lambda: {id: each.keys for id, each in ACTIONS.items()})
    theme: str = "dark"

    def find(self, key: str, view: str, item: Item | None) -> Action | None:
        """What a key does: an action on the item under the cursor, else a global one, else one of the view's."""
        bound = [ACTIONS[id] for id, keys in self.keys.items() if key in keys]
        here = [each for each in bound if view in each.views]
        fitting = [each for each in here if not each.on or (item and item.kind in each.on)]
        return next(iter(fitting or [each for each in bound if not each.views] or here), None)

    def key(self, action: str) -> str:
        return next(iter(self.keys[action]), "")


def location() -> Path:
    """Never inside a project, which could otherwise decide what a key does."""
    home = os.environ.get("JSTC_HOME")
    return (Path(home).expanduser() if home else platformdirs.user_config_path("jstc", appauthor=False)) / FILE


def load(path: Path) -> Keymap:
    try:
        data = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
        theme, changes = data.pop("theme", "dark"), data.pop("keys", {})
        if data or theme not in ("dark", "light") or not isinstance(changes, dict):
            raise ValueError('it may hold only theme = "dark" or "light", and a table [keys]')
        keys = Keymap().keys | {id: _keys(id, value) for id, value in changes.items()}
        for one, other in combinations(ACTIONS.values(), 2):
            if (shared := set(keys[one.id]) & set(keys[other.id])) and _overlap(one, other):
                raise ValueError(f"{one.id} and {other.id} both have the key {min(shared)}; give one another key")
    except (OSError, ValueError) as error:
        raise JstcError(f"The default keys are in use, because of {path}: {error}.") from error
    return Keymap(keys, theme)


def _keys(id: str, value: object) -> tuple[str, ...]:
    if id not in ACTIONS:
        raise ValueError(f"there is no action {id!r}")
    keys = value if isinstance(value, list) else [value]
    for key in keys:
        last = key.removeprefix("alt+") if isinstance(key, str) else ""
        if len(last) != 1 and last not in _NAMED_KEYS:
            raise ValueError(f'{key!r} is not a key such as "n", "f5" or "ctrl+n"')
    return tuple(map(str, keys))


def _overlap(one: Action, other: Action) -> bool:
    return one.views == other.views and (not one.on or not set(one.on).isdisjoint(other.on))
