from pitwatch.cli import main

main()
