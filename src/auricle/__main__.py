from auricle.cli.main import main

main()
