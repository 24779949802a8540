"""The PostgreSQL server that the postgresql provider is pointed at."""

import os
import subprocess
from urllib.parse import urlsplit

SERVER = urlsplit(os.environ["POSTGRESQL_URL"])


def psql(statement, user=SERVER.username, password=SERVER.password, database="postgres"):
    url = f"postgresql://{user}:{password}@{SERVER.hostname}:{SERVER.port}/{database}"
    command = "psql", "--no-psqlrc", "--tuples-only", "--no-align", url, "--command", statement
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
