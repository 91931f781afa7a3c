import type { Item } from "./item.js";
import { checkComment } from "./limits.js";
import type { Repository } from "./repository.js";
import { type Account, Entity, remove, type Who } from "./world.js";

export const reactionContents = [
  "THUMBS_UP",
  "THUMBS_DOWN",
  "LAUGH",
  "HOORAY",
  "CONFUSED",
  "HEART",
  "ROCKET",
  "EYES",
] as const;

export interface Reaction {
  type: "Reaction";
  content: (typeof reactionContents)[number];
  user: Account | null;
  createdAt: string;
}

export interface PostSeed {
  body?: string;
  /** Default: the default token's account. `null` is a deleted account. */
  author?: Who;
  createdAt?: string;
}

/** Text with an author: an issue, a pull request, a review or a comment. */
export abstract class Post extends Entity {
  body: string;
  author: Account | null;
  editor: Account | null = null;
  createdAt: string;
  updatedAt: string;
  lastEditedAt: string | null = null;
  readonly reactions: Reaction[] = [];
  /** Newest first. */
  readonly userContentEdits: { type: "UserContentEdit"; editor: Account | null }[] = [];

  constructor(
    readonly repository: Repository,
    seed: PostSeed,
  ) {
    super(repository.world);
    this.body = seed.body ?? "";
    this.author = this.world.who(seed.author);
    this.createdAt = this.world.timestamp(seed.createdAt);
    this.updatedAt = this.createdAt;
  }

  react(content: Reaction["content"], by?: Who): Reaction {
    const user = this.world.who(by);
    const earlier = this.reactions.find((reaction) => reaction.content === content && reaction.user === user);
    const reaction = earlier ?? { type: "Reaction", content, user, createdAt: this.world.timestamp() };
    if (!earlier) this.reactions.push(reaction);
    return reaction;
  }

  protected rewrite(body: string, by?: Who): void {
    this.body = body;
    this.editor = this.world.who(by);
    this.userContentEdits.unshift({ type: "UserContentEdit", editor: this.editor });
    this.updatedAt = this.world.timestamp();
    this.lastEditedAt = this.updatedAt;
  }
}

/** What is posted on an issue or pull request. */
export abstract class Remark extends Post {
  isMinimized = false;

  constructor(
    readonly item: Item,
    seed: PostSeed,
  ) {
    super(item.repository, seed);
  }

  edit(body: string, by?: Who): void {
    checkComment(body);
    this.rewrite(body, by);
    this.item.touch();
  }
}

export class IssueComment extends Remark {
  readonly type = "IssueComment";

  get url(): string {
    return `${this.item.url}#issuecomment-${this.databaseId}`;
  }

  /** As on GitHub, this leaves the issue's `updatedAt` alone. */
  delete(): void {
    remove(this.item.comments, this);
    remove<unknown>(this.item.timeline, this);
    this.world.nodes.delete(this.id);
  }
}
