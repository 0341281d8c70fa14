import type { Child, PropsWithChildren } from 'hono/jsx';
import { useRequestContext } from 'hono/jsx-renderer';
import { type BrokerSetup, Commands, Panel, type SiteEnv, useInstallation, type View } from '../../frame/mod.ts';

const ENROLL = 'tare enroll lab-01 --out lab-01.join';

function Step({ title, text, children }: PropsWithChildren<{ title: string; text: Child }>): View {
  return (
    <li>
      <h3>{title}</h3>
      <p class="muted">{text}</p>
      {children}
    </li>
  );
}

function BrokerStep({ broker }: { broker: BrokerSetup }): View | null {
  if (broker.state === 'open' || broker.state === 'external-on-loopback') return null;
  const title = 'On the hub, open the broker';
  if (broker.state === 'unknown') {
    const text = (
      <>
        The coordinator runs apart from this site. Its broker listens on loopback, which no other machine can reach,
        unless it was started with <code>--nats-host</code>. If it was not, start it again like this, with its other
        options.
      </>
    );
    return (
      <Step title={title} text={text}>
        <Commands lines={['tare coordinator --nats-host 0.0.0.0']} />
      </Step>
    );
  }
  const text = (
    <>
      {broker.state === 'loopback' ? (
        'The broker listens on loopback, which no other machine can reach.'
      ) : (
        <>
          Agents report through <code>nats-server</code>, which was not found. Install it with apt or brew, or from
          nats.io.
        </>
      )}{' '}
      Stop Tare, and start it again from the same folder like this
      {broker.omitsWebhook && ', with your webhook, whose address is not shown here'}.
    </>
  );
  return (
    <Step title={title} text={text}>
      <pre>{broker.restart}</pre>
    </Step>
  );
}

function JoinSteps(): View {
  const { broker } = useInstallation();
  const needsAddress = broker.state === 'external-on-loopback';
  return (
    <ol class="how-to">
      <BrokerStep broker={broker} />
      <Step
        title="On the hub, make two files"
        text={`As the user that runs Tare. One holds Tare with its own Node, and the other the new machine's name and secret.${
          needsAddress ? " Put for ADDRESS your NATS server's, as that machine reaches it." : ''
        }`}
      >
        <Commands lines={['tare bundle --out tare.tar.gz', needsAddress ? `${ENROLL} --url nats://ADDRESS` : ENROLL]} />
      </Step>
      <Step
        title="On the GPU machine, install Tare and start its agent"
        text={
          <>
            Copy <code>tare.tar.gz</code> and <code>lab-01.join</code> there first. The bundle is for Linux, on the
            hub's kind of processor. Elsewhere install Tare as its <code>docs/install.md</code> says, and run the last
            line.
          </>
        }
      >
        <Commands lines={['tar -xf tare.tar.gz', 'export PATH="$PATH:$PWD/tare"', 'tare agent --join lab-01.join']} />
      </Step>
    </ol>
  );
}

/** The demo has no broker, and its store goes when it ends. */
function LeaveDemo(): View {
  return (
    <Panel
      title="Add a machine"
      hint="No real machine can join the demo. Start Tare itself, whose site has the steps for further machines."
    >
      <pre>{useInstallation().program} up</pre>
    </Panel>
  );
}

export function AddMachine(): View {
  if (useRequestContext<SiteEnv>().var.site.demo) return <LeaveDemo />;
  return (
    <Panel
      title="Add a machine"
      hint="It needs its GPU driver, and no root, Node or internet. The hub is the machine that serves this site."
    >
      <JoinSteps />
      <details>
        <summary>Or bring a file, from a machine that cannot join</summary>
        <ol class="how-to">
          <Step title="On that machine, measure its cards" text="Install Tare there as above.">
            <Commands lines={['tare probe --out loaner.json']} />
          </Step>
          <Step
            title="On the hub, import the file"
            text={
              <>
                Copy <code>loaner.json</code> there first. Or drop it on the <a href="/import">Import</a> page.
              </>
            }
          >
            <Commands lines={['tare import loaner.json']} />
          </Step>
        </ol>
      </details>
    </Panel>
  );
}
