import type { FigureSource } from '../card.ts';

export const CATALOG_SOURCES = {
  huggingface: {
    title: '@huggingface/tasks 0.22.19 (MIT), whose prices and power figures are approximate',
    url: 'https://www.npmjs.com/package/@huggingface/tasks/v/0.22.19',
  },
  wikipedia: {
    title: "Wikipedia's lists of GPUs (CC BY-SA), as tabled by voidful/gpu-info-api on 2025-06-16",
    url: 'https://github.com/voidful/gpu-info-api/blob/03a6b34a8cc7b761a0b70a5956a478c76062e6ec/gpu.json',
  },
  gpuSpecs: {
    title: 'gmasse/gpu-specs (Apache-2.0)',
    url: 'https://github.com/gmasse/gpu-specs/blob/578a5d7c9d148158822069ce2b43bab0133ff306/specs.md',
  },
  mlEngineering: {
    title: 'Machine Learning Engineering Open Book, by Stas Bekman',
    url: 'https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md',
  },
  llmfit: {
    title: 'AlexsJones/llmfit (MIT)',
    url: 'https://github.com/AlexsJones/llmfit/blob/3f44fd30a43d2619146f7bc0aa66c90aa54d78e6/llmfit-core/src/hardware.rs',
  },
  sunkcost: {
    title: "rlindsey2/sunkcost, which cites Apple's specifications",
    url: 'https://github.com/rlindsey2/sunkcost/blob/660d14ed0ffa132c65bff0b2482fec62bc92a673/data/hardware.json',
  },
  lockwood: {
    title: "Glenn K. Lockwood's notes on the A100",
    url: 'https://glennklockwood.com/garden/processors/A100',
  },
  sparkReview: {
    title: "Bhavesh Bhatt's notes on the DGX Spark",
    url: 'https://raw.githubusercontent.com/bhattbhavesh91/bhattbhavesh91.github.io/master/_posts/2026-04-29-nvidia-dgx-spark-unboxing.md',
  },
  itCreations: {
    title: 'IT Creations, a reseller',
    url: 'https://www.itcreations.com/amd-gpu/amd-radeon-pro-w7900-gpu',
  },
  pcMasters: {
    title: 'PCMasters.de on the Arc B570 and B580',
    url: 'https://pcmasters.de/news/133713890-intel-arc-b570-spezifikationen-geleakt-10-gb-grafikspeicher-und-mehr.html',
  },
  techPowerUp: {
    title: "TechPowerUp's GPU database, as tabled by RightNow-AI/RightNow-GPU-Database (Apache-2.0)",
    url: 'https://www.techpowerup.com/gpu-specs/',
  },
  datasheets: {
    title: "NVIDIA's datasheets, as tabled by maosong.website, with sparse and two-way rates halved",
    url: 'https://maosong.website/p/nvidia-gpu-specs',
  },
  asH100: {
    title: "The H100 SXM's datasheet figure, since the GH200 holds that GPU",
    url: 'https://maosong.website/p/nvidia-gpu-specs',
  },
  llmq: {
    title: "NVIDIA's white papers, as tabled by IST-DASLab/llmq (Apache-2.0)",
    url: 'https://github.com/IST-DASLab/llmq/blob/b77d969164ace12364abdd7ccf5c3b4608a84b62/src/utilities/sol.cpp',
  },
  llmqScaled: {
    title: "A sibling card's white paper figure, which IST-DASLab/llmq (Apache-2.0) scales by SMs and clock",
    url: 'https://github.com/IST-DASLab/llmq/blob/b77d969164ace12364abdd7ccf5c3b4608a84b62/src/utilities/sol.cpp',
  },
  gpuPoet: {
    title: 'GPU Poet (CC BY-SA 4.0), which cites the vendors and US resellers, with sparse rates halved',
    url: 'https://github.com/activescott/gpu-agent/tree/be14fc82c9a2918530ea8752b18044d4dd81602a/data/gpu-data',
  },
  aiConfigurator: {
    title: "NVIDIA's ai-dynamo/aiconfigurator (Apache-2.0)",
    url: 'https://github.com/ai-dynamo/aiconfigurator/tree/095f58a51c4ca8e61b66ec108d86f223f8d559ce/aic-core/src/aiconfigurator_core/systems',
  },
  mlEngineeringNetwork: {
    title: 'Machine Learning Engineering Open Book, by Stas Bekman, on networks',
    url: 'https://github.com/stas00/ml-engineering/blob/744d01e18b79512572f64a6bbd8b5f4a725203a7/network/README.md',
  },
  chiao: {
    title: "Arthur Chiao's tables of datasheets, with two-way rates halved",
    url: 'https://github.com/ArthurChiao/arthurchiao.github.io/blob/0fb7e91c997e50f699aaf9d317e0d42fd045921a/_posts/2023-10-25-gpu-data-sheets.md',
  },
  ga102Paper: {
    title: "NVIDIA's GA102 white paper, as quoted in huggingface/transformers",
    url: 'https://github.com/huggingface/transformers/issues/9371',
  },
  rocmMi250: {
    title: "Half of an MI250 in AMD's ROCm documentation. An MI250X has 6% more",
    url: 'https://github.com/ROCm/ROCm/blob/e396b4898f459db094bfd60b876f419f77eb9f09/docs/conceptual/gpu-arch/mi250.md',
  },
  byteMlPerf: {
    title: "AMD's figures for the MI210, in bytedance/ByteMLPerf",
    url: 'https://github.com/bytedance/ByteMLPerf/blob/7d9e6ec8e484d430d1cb939d3c494b31759c6c15/byte_mlperf/backends/MIGRAPHX/README.md',
  },
  lockwoodMi300a: {
    title: "Glenn K. Lockwood's notes on the MI300A",
    url: 'https://github.com/glennklockwood/limelead-quartz-content/blob/899361c888748d034b76b807d6f16ed154309470/processors/MI300A.md',
  },
  wikipediaHopper: {
    title: 'Wikipedia on Hopper (CC BY-SA), as copied by WikiMili',
    url: 'https://wikimili.com/en/Hopper_%28microarchitecture%29',
  },
  wikipedia2026: {
    title: "Wikipedia's lists of GPUs (CC BY-SA), as tabled by jaeseok614/gpu-specs-kr on 2026-08-16",
    url: 'https://github.com/jaeseok614/gpu-specs-kr/blob/41be074799c46e81aa377ba15e25d30dfcfd97b2/data/gpu_specs.csv',
  },
  huggingfaceMi325x: {
    title: "Hugging Face's page on the MI325X, whose price is approximate",
    url: 'https://huggingface.co/hardware/mi325x',
  },
  huggingfaceMi350x: {
    title: "Hugging Face's page on the MI350X, whose price is approximate",
    url: 'https://huggingface.co/hardware/mi350x',
  },
  huggingfaceMi350p: {
    title: "Hugging Face's page on the MI350P, whose price is approximate",
    url: 'https://huggingface.co/hardware/mi350p',
  },
  nanochat: {
    title: 'karpathy/nanochat (MIT)',
    url: 'https://github.com/karpathy/nanochat/blob/92d63d4e8bb4df75c3b71618f31ddde2378b2bcd/nanochat/common.py',
  },
  flashMla: {
    title: 'The authors of deepseek-ai/FlashMLA on the H800',
    url: 'https://github.com/deepseek-ai/FlashMLA/issues/75',
  },
  h800Review: {
    title: 'tumgag.com on the H800',
    url: 'https://www.tumgag.com/tag/nvidia%20h100',
  },
  h20Review: {
    title: 'zangshuxian.com on the H20',
    url: 'https://zangshuxian.com/new/674733024499207168',
  },
  awsHashcat: {
    title: 'A log of hashcat in javydekoning/aws-hashcat',
    url: 'https://github.com/javydekoning/aws-hashcat/blob/2d1f5844bc31baee66a55a03f6347680668f639a/g5.12xlarge.v6.2.6-587-g32517211a.cuda.txt',
  },
} satisfies Record<string, FigureSource>;

export type SourceName = keyof typeof CATALOG_SOURCES;
