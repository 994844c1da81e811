"""Applies the files of migrations/ that the database has not had, in order."""

import os
from pathlib import Path

import psycopg2

with psycopg2.connect(os.environ["DATABASE_URL"]) as database, database.cursor() as cursor:
    # Unless the shop is spread, each of its nodes runs this, so they take turns.
    cursor.execute("SELECT pg_advisory_xact_lock(1)")
    cursor.execute("CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)")
    for file in sorted(Path("migrations").glob("*.sql")):
        cursor.execute("INSERT INTO migrations VALUES (%s) ON CONFLICT DO NOTHING", [file.name])
        if cursor.rowcount:
            cursor.execute(file.read_text())
            print("applied", file.name)
