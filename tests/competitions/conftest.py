import arena.competitions.one_thread  # noqa: F401  (before choix loads numpy with many threads)
