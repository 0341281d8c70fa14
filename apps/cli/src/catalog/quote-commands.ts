import type { Command } from 'commander';
import { globalOptions } from '../options.ts';
import { serverOption } from '../server.ts';

export function addQuoteCommands(program: Command): void {
  const quotes = program.command('quotes').description("list, set and remove the team's prices for cards");
  quotes
    .command('list', { isDefault: true })
    .description('list the quotes')
    .addOption(serverOption())
    .action(async (options, command) =>
      (await import('./quotes.ts')).runListQuotes({ ...options, ...globalOptions(command) }),
    );
  quotes
    .command('set')
    .description('set the price of one card; `tare catalog import` loads many from a CSV file')
    .argument('<card>', 'its name or id')
    .argument('<price>', "as in 27k or '€29,000'; a bare number is in the team's currency")
    .option('--note <text>', 'such as the vendor, and how long the quote holds')
    .addOption(serverOption())
    .showHelpAfterError("Put a name or price that has spaces in single quotes: tare quotes set 'H200 NVL' 'EUR 29 000'")
    .action(async (card, price, options, command) => {
      await (await import('./quotes.ts')).runSet(card, price, { ...options, ...globalOptions(command) });
    });
  quotes
    .command('remove')
    .description('remove a quote and its note')
    .argument('<card...>', 'its name or id')
    .addOption(serverOption())
    .action(async (words: string[], options, command) => {
      await (await import('./quotes.ts')).runRemoveQuote(words.join(' '), { ...options, ...globalOptions(command) });
    });

  const currency = program.command('currency').description('show or set the currency of prices and budgets');
  currency
    .command('show', { isDefault: true })
    .description('show the currency and its rate to the dollar')
    .addOption(serverOption())
    .action(async (options, command) => {
      await (await import('./quotes.ts')).runCurrency(null, { ...options, ...globalOptions(command) });
    });
  currency
    .command('set')
    .description('set the currency by its rate to the dollar')
    .argument('<rate...>', 'as in 1 EUR = 1.08 USD, or USD to go back to dollars')
    .option('--date <day>', 'the day of the rate, as in 2026-03-01 (default: today)')
    .addOption(serverOption())
    .action(async (words: string[], options, command) => {
      await (await import('./quotes.ts')).runCurrency(words.join(' '), { ...options, ...globalOptions(command) });
    });
}
