NVCC ?= nvcc
NVCCFLAGS = -arch=sm_90

ifeq ($(DEBUG),1)
NVCCFLAGS += -g -G
endif

libnbody.a: forces.o integrate.o
	$(AR) rcs $@ $^

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -c $< -o $@
