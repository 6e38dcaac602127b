from surgant.cli.main import main

raise SystemExit(main())
