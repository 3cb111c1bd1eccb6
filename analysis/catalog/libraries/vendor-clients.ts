import type { Library } from '../library.js';

/** Clients of web APIs that hold only their settings and a token. What their methods do is not known. */
export const VENDOR_CLIENTS: Library[] = [
  { modules: ['openai'], setup: ['|OpenAI|AzureOpenAI'] },
  { modules: ['@anthropic-ai/sdk'], setup: ['|Anthropic'] },
  { modules: ['stripe'], setup: ['|Stripe'] },
  { modules: ['octokit|@octokit/{rest|core}'], setup: ['Octokit'] },
  { modules: ['@notionhq/client'], setup: ['Client'] },
  { modules: ['@slack/web-api'], setup: ['WebClient'] },
  { modules: ['@linear/sdk'], setup: ['LinearClient'] },
  { modules: ['@pinecone-database/pinecone'], setup: ['Pinecone'] },
  { modules: ['@line/bot-sdk'], setup: ['messagingApi.MessagingApiClient'] },
  { modules: ['azure-devops-node-api'], setup: ['WebApi'] },
  { modules: ['apify-client'], setup: ['ApifyClient'] },
  { modules: ['resend'], setup: ['Resend'] },
  { modules: ['exa-js'], setup: ['|Exa'] },
  { modules: ['groq-sdk'], setup: ['|Groq'] },
  { modules: ['replicate'], setup: [''] },
  { modules: ['airtable'], setup: ['|().base'] },
  { modules: ['@tavily/core'], setup: ['tavily'] },
  { modules: ['@mendable/firecrawl-js'], setup: ['|Firecrawl|FirecrawlClient'] },
  {
    modules: ['@aws-sdk/client-*'],
    setup: ['*Client|*Command'],
    changesReceiver: ['**.middlewareStack.*|*Client().destroy'],
  },
  {
    modules: ['openapi-fetch'],
    setup: ['|().use'],
    query: ['().{GET|HEAD}'],
    write: ['().{PUT|PATCH|DELETE}'],
    changesReceiver: ['().{use|eject}'],
  },
  {
    modules: ['graphql-request'],
    setup: ['GraphQLClient|GraphQLClient().set*'],
    changesReceiver: ['GraphQLClient().set*'],
  },
  {
    modules: ['googleapis|google-auth-library'],
    setup: ['google.{drive|docs|sheets|slides|calendar|gmail}|{google.auth.OAuth2|OAuth2Client}{().setCredentials}?'],
    changesReceiver: ['**().setCredentials'],
  },
];
