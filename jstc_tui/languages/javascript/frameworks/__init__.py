"""One plug-in for each framework: it knows the entry points, and supplies the driver that reaches them."""

from jstc_tui.languages.javascript.frameworks import node_http

DRIVERS = (node_http.DRIVER,)
