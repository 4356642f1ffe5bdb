from bamstudio.cli import main

main()
