# A project of its own, as a user's would be: cmake -B build -DCMAKE_PREFIX_PATH=WHERE_INSTALLED
cmake_minimum_required(VERSION 3.22)
project(remedies LANGUAGES CXX CUDA)

find_package(mathaudit REQUIRED)

add_executable(two_units two_units.cu)
target_compile_options(two_units PRIVATE --use_fast_math)
target_link_libraries(two_units PRIVATE mathaudit::precise)
set_target_properties(two_units PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_executable(by_hand by_hand.cu)
