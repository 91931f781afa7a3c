/** What an item's file says about it ahead of its conversation. Keys that do not apply are `null` or empty. */
export interface ItemFacts {
  kind: "issue" | "pull";
  number: number;
  title: string;
  url: string;
  state: "open" | "closed" | "merged";
  /** Why an issue was closed, such as `completed` or `not_planned`. */
  state_reason: string | null;
  /** `ghost` for a deleted account. */
  author: string;
  author_is_bot: boolean;
  labels: string[];
  created_at: string;
  updated_at: string;
  closed_at: string | null;
  /** The issues of this repository that a pull request closes. */
  closes: number[];
  merge_commit: string | null;
  /** The pull request of this repository, or the commit, that closed an issue. */
  closer_pull: number | null;
  closer_commit: string | null;
}

/** A `thread` holds the diff hunk that the `thread-comment` blocks after it discuss. */
export type BlockKind = "body" | "comment" | "review" | "thread" | "thread-comment" | "commit";

/** One text of a conversation, as GitHub has it. */
export interface Block {
  kind: BlockKind;
  text: string;
  author?: string;
  /** The author's relation to the repository, such as `member` or `none`. */
  association?: string;
  created_at?: string;
  url?: string;
  /** A review's verdict, or whether a thread is `resolved`. */
  state?: string;
  path?: string;
  line?: number;
  sha?: string;
}

/** An issue or a pull request with its whole conversation. */
export interface Item extends ItemFacts {
  blocks: Block[];
}

export type ItemKey = Pick<ItemFacts, "kind" | "number">;
