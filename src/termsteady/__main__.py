from termsteady.cli import main

raise SystemExit(main())
