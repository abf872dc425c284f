# The sets of devices that tests run on, each a list of environment variables.

# The variable names another CPU driver to stand in for the system's PoCL.
if(DEFINED ENV{SPANWISE_TEST_ICD})
  set(pocl_icd $ENV{SPANWISE_TEST_ICD})
else()
  file(GLOB pocl_icd /etc/OpenCL/vendors/pocl*.icd)
endif()
spanwise_require("${pocl_icd}" PoCL pocl-opencl-icd SPANWISE_BUILD_TESTS)
find_library(OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
spanwise_require("${OCLGRIND_ICD}" Oclgrind oclgrind SPANWISE_BUILD_TESTS)

set(vendors ${CMAKE_CURRENT_BINARY_DIR}/vendors)
file(REMOVE_RECURSE ${vendors})
file(MAKE_DIRECTORY ${vendors}/none)
file(COPY ${pocl_icd} DESTINATION ${vendors}/pocl)
file(COPY ${pocl_icd} DESTINATION ${vendors}/both)
file(WRITE ${vendors}/both/oclgrind.icd "${OCLGRIND_ICD}\n")
file(WRITE ${vendors}/oclgrind/oclgrind.icd "${OCLGRIND_ICD}\n")

set(layer OPENCL_LAYERS=$<TARGET_FILE:spanwise_test_layer>)
set(checks OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1)
set(cache POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl-cache SPANWISE_CACHE_MIB=0)

set(no_driver OCL_ICD_VENDORS=${vendors}/none)
set(pocl_alone OCL_ICD_VENDORS=${vendors}/pocl ${cache})
set(pocl_and_gpu ${pocl_alone} "POCL_DEVICES=pthread pthread" ${layer})
set(every_device OCL_ICD_VENDORS=${vendors}/both ${cache} "POCL_DEVICES=pthread pthread" ${layer} ${checks})
set(oclgrind_as_cpu OCL_ICD_VENDORS=${vendors}/oclgrind ${layer} ${checks} SPANWISE_TEST_LAYER=oclgrind-cpu)
set(any_devices ${every_device})

# The variable names a GPU's driver. The portable suites get that GPU as it is, and the others get it
# through the layer.
if(DEFINED ENV{SPANWISE_TEST_GPU_ICD})
  file(COPY ${pocl_icd} $ENV{SPANWISE_TEST_GPU_ICD} DESTINATION ${vendors}/real)
  set(any_devices OCL_ICD_VENDORS=${vendors}/real ${cache} SPANWISE_TEST_LENGTH=1500007)
  set(pocl_and_gpu OCL_ICD_VENDORS=${vendors}/real ${cache} ${layer} SPANWISE_TEST_GPU_ICD=1)
  set(every_device ${pocl_and_gpu})
endif()
