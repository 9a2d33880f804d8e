# cmake -DINPUT=FILE -DOUTPUT=FILE -P Embed.cmake
# Writes a file's bytes as a C initializer list. ccache cannot see through #embed.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "${bytes}\n")
