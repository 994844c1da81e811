-- The modules that a deployer's token is limited to, with spaces between them; '' for all.
ALTER TABLE tokens ADD COLUMN modules TEXT NOT NULL DEFAULT '';
