"""What a model is told about a function: the graph, the agents' facts, the token budget and past errors."""

from jstc_tui.context.agents import Agents
from jstc_tui.context.budget import FactUse, choose
from jstc_tui.context.errors import similar_errors
from jstc_tui.context.graph import Graph

__all__ = ["Agents", "FactUse", "Graph", "choose", "similar_errors"]
