cmake_minimum_required(VERSION 3.16)
project(embedding C CXX)

find_package(tenon REQUIRED)

add_executable(classify classify.c)
target_link_libraries(classify tenon::tenon)

add_executable(classify-cpp classify.cpp)
target_compile_features(classify-cpp PRIVATE cxx_std_17)
target_link_libraries(classify-cpp tenon::tenon)
