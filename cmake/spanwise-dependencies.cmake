# Finds what Spanwise needs, unless the parent project has the targets already.
# Sets spanwise_dependencies to the targets, and spanwise_missing to a message if one is absent.

set(spanwise_missing "")
set(spanwise_dependencies OpenCL::HeadersCpp OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})

find_package(Threads REQUIRED)

# The order matters: OpenCLHeadersCpp's own config fails without OpenCL::Headers.
if(NOT TARGET OpenCL::Headers AND NOT TARGET OpenCL::HeadersCpp)
  find_package(OpenCLHeaders QUIET)
  if(NOT TARGET OpenCL::Headers)
    string(APPEND spanwise_missing
           "Spanwise needs OpenCL-Headers: install the package opencl-c-headers.\n")
  endif()
endif()

if(NOT TARGET OpenCL::HeadersCpp AND TARGET OpenCL::Headers)
  find_package(OpenCLHeadersCpp QUIET)
endif()
if(NOT TARGET OpenCL::HeadersCpp)
  string(APPEND spanwise_missing
         "Spanwise needs OpenCL-CLHPP: install the package opencl-clhpp-headers.\n")
endif()

if(NOT TARGET OpenCL::OpenCL)
  find_package(OpenCL QUIET)
endif()
if(NOT TARGET OpenCL::OpenCL)
  string(APPEND spanwise_missing
         "Spanwise needs the OpenCL ICD loader: install the package ocl-icd-opencl-dev.\n")
endif()
