"""Small turns of phrase that alerts, reports and pages share."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def capitalised(text: object) -> str:
    """Unlike `str.capitalize`, it leaves the names in the text alone."""
    return str(text)[:1].upper() + str(text)[1:]
