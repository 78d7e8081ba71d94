import os

# Ray reads these as it is imported. The first keeps a cluster on loopback, on Linux too.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# Or it replaces `print` for good, with a function that no later test's rule could compile.
os.environ["RAY_TQDM_PATCH_PRINT"] = "0"
