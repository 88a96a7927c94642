import { Lightbulb } from "lucide-preact";
import { InlineMarkdown } from "../components/InlineMarkdown";
import { currentProject } from "../project/session";
import { Details } from "./Details";
import { EditorPanel } from "./EditorPanel";
import { Findings } from "./Findings";
import { Header } from "./Header";
import { NoticeBar } from "./NoticeBar";
import { StatusBanner } from "./StatusBanner";

function ScenarioHeader() {
  const { title, hint, isEdited } = currentProject.value;
  return (
    <div class="scenario-header">
      <h2 id="project-title">
        {title} {isEdited && <span class="tag">edited</span>}
      </h2>
      <p>
        <Lightbulb />
        <span>
          <InlineMarkdown text={hint} />
        </span>
      </p>
    </div>
  );
}

export function App() {
  return (
    <>
      <Header />
      <main>
        <section class="intro" aria-labelledby="project-title">
          <NoticeBar />
          <ScenarioHeader />
        </section>
        <EditorPanel />
        <StatusBanner />
        <Findings />
        <Details />
      </main>
    </>
  );
}
