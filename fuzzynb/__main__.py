from fuzzynb.cli import main

main()
