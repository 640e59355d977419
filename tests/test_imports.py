"""import-linter holds the layers. This holds what lies within them."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_through_others_even_for_a_type():
    graph = grimp.build_graph("jstc_tui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
