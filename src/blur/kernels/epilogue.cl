// Replaces the epilogue's switches by the host's defines, so that no sample branches on them.
KW_FUNCTION struct Epilogue specialised(struct Epilogue epilogue) {
  epilogue.combination = COMBINATION;
  epilogue.takes_root = TAKES_ROOT;
  epilogue.is_integer = RESULT_IS_INTEGER;
  return epilogue;
}
