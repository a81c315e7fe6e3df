// The same epilogue, with the choices that the compiler can then make once for all samples.
KW_FUNCTION struct Epilogue specialised(struct Epilogue epilogue) {
  epilogue.combination = COMBINATION;
  epilogue.takes_root = TAKES_ROOT;
  epilogue.is_integer = RESULT_IS_INTEGER;
  return epilogue;
}
