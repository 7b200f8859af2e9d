// Structs that mix floats, integers and a pointer, moved on two streams.
#include "../harness.h"

struct Particle {
    float speed;
    int steps;
    const float *drag;
    explicit operator double() const {
        return speed + steps;
    }
};

__global__ void start(Particle *particles, const float *drag) {
    particles[threadIdx.x] = {1.0f + threadIdx.x, 0, drag + threadIdx.x};
}

__global__ void slow(Particle *particles) {
    Particle p = particles[threadIdx.x];
    p.speed /= 1.0f + *p.drag * sqrtf(p.speed);
    p.steps++;
    particles[threadIdx.x] = p;
}

int main() {
    Particle *particles = zeros<Particle>(64);
    start<<<1, 64>>>(particles, ramp(64, 0.01f, 0.05f));
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    for (int step = 0; step < 20; step++)
        slow<<<1, 32, 0, streams[step % 2]>>>(particles + step % 2 * 32);
    return report(particles, 64);
}
