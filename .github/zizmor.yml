rules:
  unpinned-uses:
    config:
      policies:
        # The examples name this Action by its tag: a file cannot hold the hash of its own commit.
        OWNER/cargo-redteam: ref-pin
        "*": hash-pin
  self-repository:
    # `uses: ./` is meant: the binary under test is built from the same checkout.
    ignore: [examples.yml]
