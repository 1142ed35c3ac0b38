from magicenum.cli.main import main

main()
