"""What the `computed` functions use to look values up."""


def remembered(function):
    """A cache that travels to a worker with its function, which `functools.cache` does not."""
    results = {}

    def lookup(*arguments):
        if arguments not in results:
            results[arguments] = function(*arguments)
        return results[arguments]

    return lookup


def numbered(items, number):
    """Counted from 1, and cyclically, so that a sum with a wrong limit gets a wrong value, not an error."""
    return items[(number - 1) % len(items)]
