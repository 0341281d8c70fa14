ALTER TABLE `reports` ADD `matrix_bf16_flops_per_second` real;--> statement-breakpoint
ALTER TABLE `reports` ADD `matrix_fp16_flops_per_second` real;--> statement-breakpoint
ALTER TABLE `reports` ADD `matrix_tf32_flops_per_second` real;--> statement-breakpoint
ALTER TABLE `reports` ADD `matrix_fp8_flops_per_second` real;--> statement-breakpoint
ALTER TABLE `reports` ADD `matrix_fp64_flops_per_second` real;