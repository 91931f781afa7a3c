import type { ModelUsage } from "./claude/messages.js";
import { RunnerError } from "./errors.js";
import { addSpend, NO_SPEND, type PassUsage, type Spend, sumUsage, type Usage } from "./usage.js";

/** What a runner's sessions have spent, against its one budget. */
export class Ledger {
  readonly #accounts: Account[] = [];
  #spentUsd = 0;

  constructor(readonly limitUsd: number) {}

  /** Opens a session's account, unless the budget is spent. */
  open(name: string): Account {
    if (this.leftUsd <= 0) throw this.budgetError();
    const account = new Account(name, this);
    this.#accounts.push(account);
    return account;
  }

  get leftUsd(): number {
    return Number((this.limitUsd - this.#spentUsd).toFixed(8));
  }

  charge(usd: number): void {
    this.#spentUsd += usd;
  }

  budgetError(): RunnerError {
    const spent = this.#spentUsd.toFixed(2);
    return new RunnerError("runner.budget", `The cost limit of $${this.limitUsd} is reached: $${spent} is spent.`);
  }

  usage(): Usage {
    return sumUsage(this.#accounts.map((account) => account.usage()));
  }
}

/** One session's spending. A turn's cost is charged as it grows, and corrected when the turn reports its own. */
export class Account {
  readonly #models = new Set<string>();
  readonly #openedAt = performance.now();
  #closedAt: number | undefined;
  #model: string | undefined;
  #settled: Spend = NO_SPEND;
  #runningUsd = 0;
  #totalBeforeTurn: number | undefined;

  constructor(
    private readonly name: string,
    private readonly ledger: Ledger,
  ) {}

  get isLimited(): boolean {
    return Number.isFinite(this.ledger.limitUsd);
  }

  budgetError(): RunnerError {
    return this.ledger.budgetError();
  }

  startCall(): void {
    this.#settled = addSpend(this.#settled, { ...NO_SPEND, calls: 1 });
    this.#totalBeforeTurn = undefined;
  }

  /** Takes Claude Code's running total. The first of a turn is its starting point, which is not 0 after a resume. */
  observeTotal(totalUsd: number): "over-budget" | "within-budget" {
    this.#totalBeforeTurn ??= totalUsd;
    this.#setRunning(Math.max(0, totalUsd - this.#totalBeforeTurn));
    return this.ledger.leftUsd <= 0 ? "over-budget" : "within-budget";
  }

  settle(turn: ModelUsage): void {
    this.#setRunning(0);
    for (const [model, used] of Object.entries(turn)) {
      this.#models.add(model);
      this.ledger.charge(used.costUSD);
      this.#settled = addSpend(this.#settled, {
        calls: 0,
        input_tokens: used.inputTokens,
        output_tokens: used.outputTokens,
        cache_read_input_tokens: used.cacheReadInputTokens,
        cache_creation_input_tokens: used.cacheCreationInputTokens,
        est_cost_usd: used.costUSD,
      });
    }
  }

  /** The first model to answer did the work. A later one only repaired its reply. */
  answeredBy(model: string): void {
    this.#model ??= model;
  }

  close(): void {
    this.#closedAt = performance.now();
  }

  models(): string[] {
    return [...new Set([...(this.#model ? [this.#model] : []), ...this.#models])];
  }

  usage(): PassUsage {
    return {
      name: this.name,
      ...(this.#model && { model: this.#model }),
      ...addSpend(this.#settled, { ...NO_SPEND, est_cost_usd: this.#runningUsd }),
      duration_ms: Math.round((this.#closedAt ?? performance.now()) - this.#openedAt),
    };
  }

  #setRunning(usd: number): void {
    this.ledger.charge(usd - this.#runningUsd);
    this.#runningUsd = usd;
  }
}
