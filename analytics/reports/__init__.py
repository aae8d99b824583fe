"""Reports: what each says, the three forms that it takes, and the record of those issued."""
