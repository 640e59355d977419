"""One plug-in for each framework. `spring` finds the routes of controllers, and `binding` what a request must hold."""
