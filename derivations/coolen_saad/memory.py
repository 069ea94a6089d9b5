"""A cache that travels to a worker with its function, which `functools.cache` does not."""


def remembered(function):
    results = {}

    def lookup(*arguments):
        if arguments not in results:
            results[arguments] = function(*arguments)
        return results[arguments]

    return lookup
