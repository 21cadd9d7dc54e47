TEST_MODELS += minilm-l6
