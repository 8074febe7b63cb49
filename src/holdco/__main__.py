from holdco.cli.main import main

main()
