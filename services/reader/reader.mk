TEST_MODELS += distilbert-squad msmarco-minilm-l6
