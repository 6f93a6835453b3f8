version: v2
lint:
  use: [STANDARD, COMMENT_SERVICE, COMMENT_RPC, COMMENT_MESSAGE, COMMENT_ENUM]
  except:
    # Services and messages are named in the game's words, and a message is shared where it fits.
    - SERVICE_SUFFIX
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
    - RPC_REQUEST_RESPONSE_UNIQUE
breaking:
  use: [FILE]
  # A worker joins only an arena of its own release.
  ignore: [arena/v1/desk.proto]
  ignore_only:
    # buf cannot excuse a single call, so tests/frozen/test_calls.py checks this file's.
    RPC_NO_DELETE: [arena/v1/arena.proto]
