CREATE TABLE `sessions` (
	`key` text PRIMARY KEY NOT NULL,
	`ends_at_ms` integer NOT NULL,
	`last_change` text
);
