import { GraphqlResponseError } from "@octokit/graphql";
import { type ErrorDetails, messageOf, PlanwerkError } from "@planwerk/core";

export type GitHubErrorCode =
  /** The token is wrong or has expired. */
  | "github.unauthorized"
  /** The token lacks a permission. */
  | "github.forbidden"
  /** It does not exist, or the token cannot see it. */
  | "github.not-found"
  /** GitHub understood the request and said no. Nothing was written. */
  | "github.rejected"
  /** This server's schema lacks a field. */
  | "github.unsupported"
  | "github.rate-limited"
  /** A server error, a timeout or a lost connection. A write may have happened. */
  | "github.unavailable"
  /** Somebody changed the text since it was read, so it was left alone. */
  | "github.edited-meanwhile";

interface Details extends ErrorDetails {
  status?: number | undefined;
  data?: unknown;
  headers?: Headers | undefined;
}

type Headers = Readonly<Record<string, string | number | undefined>>;

export class GitHubError extends PlanwerkError<GitHubErrorCode> {
  override readonly name = "GitHubError";
  /** The HTTP status, if an answer came. */
  readonly status: number | undefined;
  /** The part of a GraphQL answer that came beside the errors. */
  readonly data: unknown;
  readonly headers: Headers;

  constructor(code: GitHubErrorCode, message: string, details: Details) {
    super(code, message, details);
    this.status = details.status;
    this.data = details.data;
    this.headers = details.headers ?? {};
  }
}

export function isGitHubError(error: unknown, ...codes: GitHubErrorCode[]): error is GitHubError {
  return error instanceof GitHubError && (codes.length === 0 || codes.includes(error.code));
}

/** For `.catch`: gives `undefined` for the named failures and throws any other. */
export function tolerate(...codes: GitHubErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!isGitHubError(error, ...codes)) throw error;
    return undefined;
  };
}

/** Octokit's errors carry the request with its body, so only their facts are kept and they are not the `cause`. */
export function toGitHubError(error: unknown, host: string, permission?: string): GitHubError {
  const { code, said, ...answer } = error instanceof GraphqlResponseError ? fromGraphql(error) : fromHttp(error);
  const needed = permission ?? answer.headers?.["x-accepted-github-permissions"];
  const hints: Record<typeof code, string> = {
    "github.unauthorized": `Renew the token, or run \`gh auth login --hostname ${host}\`.`,
    "github.forbidden": needed ? `Give the token the permission ${needed}.` : "Use a token that may do this.",
    "github.not-found": "Check the name, and that the token can see the repository.",
    "github.rejected": "Correct what GitHub names, then run the command again.",
    "github.unsupported": "This needs a newer GitHub Enterprise Server.",
    "github.rate-limited": "Run the command again when the limit has reset.",
    "github.unavailable": `Check the connection to ${host}, then run the command again.`,
  };
  const outcome = answer.status === undefined ? "gave no answer" : `answered ${answer.status}`;
  return new GitHubError(code, `${host} ${outcome}: ${said.slice(0, 500)}`, {
    ...answer,
    hint: hints[code],
    kind: code === "github.unauthorized" ? "usage" : "failed",
  });
}

interface Failure extends Pick<Details, "status" | "data" | "headers"> {
  code: Exclude<GitHubErrorCode, "github.edited-meanwhile">;
  said: string;
}

const RATE_LIMIT = /rate limit|abuse detection|submitted too quickly/i;

function fromGraphql({ response, data, headers }: GraphqlResponseError<unknown>): Failure {
  const { errors } = response;
  const said = [...new Set(errors.map((entry) => entry.message))].join(" ");
  const has = (...types: string[]) => errors.some((entry) => types.includes(entry.type));
  const classify = (): Failure["code"] => {
    if (has("RATE_LIMITED", "RATE_LIMIT") || RATE_LIMIT.test(said)) return "github.rate-limited";
    if (/doesn't (exist on type|accept argument)|Cannot query field|Unknown (argument|type)|No such type/.test(said)) {
      return "github.unsupported";
    }
    if (has("FORBIDDEN", "INSUFFICIENT_SCOPES")) return "github.forbidden";
    if (has("NOT_FOUND")) return "github.not-found";
    const isTransient = has("INTERNAL", "SERVICE_UNAVAILABLE", "RESOURCE_LIMITS_EXCEEDED");
    return isTransient || /something went wrong|timed? ?out/i.test(said) ? "github.unavailable" : "github.rejected";
  };
  return { code: classify(), said, status: 200, data, headers };
}

function fromHttp(error: unknown): Failure {
  const said = messageOf(error);
  const { response } = error as { response?: { status: number; headers: Headers } };
  if (!response) return { code: "github.unavailable", said };
  const { status, headers } = response;
  const classify = (): Failure["code"] => {
    const isLimited = headers["retry-after"] !== undefined || headers["x-ratelimit-remaining"] === "0";
    if (status === 429 || (status === 403 && isLimited) || (status < 500 && RATE_LIMIT.test(said))) {
      return "github.rate-limited";
    }
    if (status === 401) return "github.unauthorized";
    if (status === 403) return "github.forbidden";
    if (status === 404 || status === 410) return "github.not-found";
    return status >= 500 || status === 408 ? "github.unavailable" : "github.rejected";
  };
  return { code: classify(), said, status, headers };
}
