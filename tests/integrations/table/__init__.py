"""A package, so that its tests share one server and browser, which go when the last one ends.

While Playwright runs, nothing else in its thread can use asyncio.
"""
