"""Runs background work: stages under leases, their retries, worker threads and periodic tasks."""
