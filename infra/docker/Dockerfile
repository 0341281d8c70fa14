# One image for every role. From the root of the checkout:
#   docker build --file infra/docker/Dockerfile --tag tare:0.2.0 .

FROM node:24-bookworm AS build
WORKDIR /src
COPY . .
RUN npm ci \
  && npm run bundle -- --out /tmp/tare.tar.gz \
  && tar --extract --file /tmp/tare.tar.gz --directory /opt

FROM nats:2.11-alpine AS nats

FROM debian:bookworm-slim
# The loaders that OpenCL and WebGPU need. The GPU's own driver is mounted by the container runtime.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends libatomic1 ocl-icd-libopencl1 libvulkan1 libegl1 libgl1 libgles2 libopengl0 \
  && rm -rf /var/lib/apt/lists/* \
  && mkdir -p /etc/OpenCL/vendors \
  && echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd \
  && useradd --uid 10001 --home-dir /data tare \
  && install -d -o tare -g tare -m 700 /data \
  && ln -s /opt/tare/tare /usr/local/bin/tare
COPY --from=nats /usr/local/bin/nats-server /usr/local/bin/
COPY --from=build /opt/tare /opt/tare
ENV TARE_DATA=/data NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics
USER 10001
VOLUME /data
EXPOSE 7420 7421
ENTRYPOINT ["tare"]
CMD ["up", "--no-agent", "--host", "0.0.0.0"]
