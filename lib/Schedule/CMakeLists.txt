heddle_library(HeddleSchedule LINK HeddleResources SOURCES
  Attention.cpp
  CostModel.cpp
  CpuCosts.cpp
  CpuMenu.cpp
  FragmentLayout.cpp
  InstructionFamily.cpp
  LateStores.cpp
  Menu.cpp
  Quantized.cpp
  Schedule.cpp
  Select.cpp
  Sweep.cpp
  TensorMemory.cpp)
