from jstc_tui.ui.cli import main

main()
