"""Decorators that turn a student's function into a test of the verdict on it."""

from ngat_np.exercises import check_function


def wrong(name, *phrases):
    """It fails, with one finding for each phrase and no other."""

    def check(function):
        result = check_function(name, function)
        assert result.status == "failed" and not result.flags, result
        assert len(result.mistakes) == len(phrases), result
        assert all(phrase in text for phrase, text in zip(phrases, result.mistakes)), result
        assert ("None of the known mistakes" in str(result)) == (not phrases), result

    return lambda function: lambda: check(function)


def right(name):
    """It passes, unflagged."""

    def check(function):
        result = check_function(name, function)
        assert result.passed and not result.flags, result

    return lambda function: lambda: check(function)
