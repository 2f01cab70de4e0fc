"""`python -m widid.encoder.training DATA WORK`"""

import argparse
import logging
from pathlib import Path

from widid.encoder.training.build import build_adapter
from widid.encoder.training.plan import PLANS
from widid.errors import WididError


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m widid.encoder.training", description="Rebuild the shipped adapter. Run it again to resume."
    )
    parser.add_argument("data", type=Path, help="holds the folders training and eltec_ita")
    parser.add_argument("work", type=Path, help="takes the checkpoints and the adapters")
    parser.add_argument("--preset", choices=PLANS, default="default")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("widid").setLevel(logging.INFO)
    try:
        name = build_adapter(PLANS[arguments.preset], arguments.data, arguments.work, arguments.seed)
    except (WididError, OSError) as error:
        parser.exit(1, f"{error}\n")
    print(arguments.work / f"{name}.safetensors")


if __name__ == "__main__":
    main()
