from closedloop_app.cli import main

main()
