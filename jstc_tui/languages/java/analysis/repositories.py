"""The methods that a Spring Data repository inherits. They are in a jar, and their types depend on its entity."""

import re
from functools import cache

from tree_sitter import Node

from jstc_tui.languages.java.analysis.catalogue import Class
from jstc_tui.languages.java.syntax import descendants, parse, text

_PARENT = re.compile(r"\b(?:Jpa|(?:List)?Crud|(?:List)?PagingAndSorting|Mongo)Repository<\s*([\w.]+)\s*,\s*([\w.]+)")
_METHODS = """interface Inherited {{
    Optional<{0}> findById({1} id);
    {0} getReferenceById({1} id);
    boolean existsById({1} id);
    List<{0}> findAll();
    List<{0}> findAll(Sort sort);
    Page<{0}> findAll(Pageable pageable);
    List<{0}> findAllById(Iterable<{1}> ids);
    {0} save({0} entity);
    {0} saveAndFlush({0} entity);
    List<{0}> saveAll(Iterable<{0}> entities);
    long count();
}}"""


def inherited_methods(repository: Class) -> list[Node]:
    parent = _PARENT.search(text(repository.node)) if repository.kind == "interface" else None
    return _methods(parent[1], parent[2]) if parent else []


@cache
def _methods(entity: str, id: str) -> list[Node]:
    return list(descendants(parse(_METHODS.format(entity, id).encode()), "method_declaration"))
