TEST_MODELS += piper-ljspeech
